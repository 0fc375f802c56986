# The deployments for a Prefect work pool, as an alternative to `cloudir serve`.
# docs/nightly.md gives the commands. The pool's one worker runs on the machine that holds the store.
name: cloudir-live

definitions:
  shared: &shared
    tags: [cloudir]
    concurrency_limit: 1
    work_pool:
      name: cloudir

# The times come from [operations] in cloudir.toml, as they do for `cloudir serve`.
build:
  - cloudir.deployments.schedules.times:
      id: operations

# The code is installed on the worker, so there is nothing to fetch.
pull: []

deployments:
  - <<: *shared
    name: nightly
    entrypoint: cloudir.flows.refresh.refresh
    schedules:
      - cron: "{{ operations.refresh_at }}"
        timezone: "{{ operations.time_zone }}"
  - <<: *shared
    name: on-demand
    entrypoint: cloudir.flows.crawl.crawl
  - <<: *shared
    name: on-demand
    entrypoint: cloudir.flows.forecast.forecast
  - <<: *shared
    name: on-demand
    entrypoint: cloudir.flows.evaluate.evaluate
  - <<: *shared
    name: nightly
    entrypoint: cloudir.flows.backup.backup
    schedules:
      - cron: "{{ operations.backup_at }}"
        timezone: "{{ operations.time_zone }}"
