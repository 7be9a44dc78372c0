"""A Telegram bot, by long polling."""
