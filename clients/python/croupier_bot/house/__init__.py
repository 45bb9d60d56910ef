"""The house bots. Each runs as `python -m croupier_bot.house.NAME`, like anyone's bot."""
