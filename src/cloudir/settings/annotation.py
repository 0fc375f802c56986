"""`[annotation]`: the web app and its queue."""

from cloudir.settings.section import Section


class AnnotationSettings(Section):
    host: str = "127.0.0.1"
    port: int = 8750
