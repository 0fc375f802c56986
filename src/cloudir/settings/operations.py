"""`[operations]` and `[alerts]`: schedules, backups, servers, and where alerts are sent."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, SecretStr, field_validator

from cloudir.settings.section import Section, web_address


def _as_cron(schedule: str) -> str:
    if clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", schedule.strip()):
        return f"{int(clock[2])} {int(clock[1])} * * *"
    with suppress(CronSimError):
        if len(schedule.split()) == 5 and next(CronSim(schedule, datetime.now(UTC)), None):
            return schedule
    raise ValueError(f'{schedule!r} is neither a time, as "03:00", nor cron, as "0 3 * * *"')


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, OSError, ValueError):
        raise ValueError(f'{name!r} is no time zone; write it as "Europe/Paris" or "UTC"') from None
    return name


_Cron = Annotated[str, AfterValidator(_as_cron)]


class OperationsSettings(Section):
    refresh_at: _Cron = "0 3 * * *"
    backup_at: _Cron = "0 2 * * *"
    time_zone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    backup_folder: Path = Path("backups")
    backup_nights: PositiveInt = 7
    overdue_hours: PositiveFloat = 36
    prefect_host: str = "127.0.0.1"
    prefect_port: int = Field(default=4200, ge=1, le=65535)
    dask_scheduler: str | None = None

    def refresh_after(self, moment: datetime) -> datetime:
        return next(CronSim(self.refresh_at, moment.astimezone(ZoneInfo(self.time_zone))))


class AlertSettings(Section):
    slack: SecretStr | None = None
    teams: SecretStr | None = None
    webhook: SecretStr | None = None
    blocks: tuple[str, ...] = ()

    @field_validator("slack", "teams", "webhook")
    @classmethod
    def _check_address(cls, address: SecretStr) -> SecretStr:
        try:
            web_address(address.get_secret_value())
        except ValueError:
            raise ValueError("this is not a web address; write it as https://host/path") from None
        return address
