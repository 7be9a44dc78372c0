"""The ways, besides the dashboard, in which the owner answers prompts and works the switch."""
