"""Tournament files, schedules, the runner, the store and standings. Internal to Croupier."""
