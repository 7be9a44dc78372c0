"""Spoken answers, recognised on this computer: push-to-talk on the dashboard, and voice notes."""
