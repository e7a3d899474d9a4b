"""Times as they are shown to users."""


def format_clock(seconds: float) -> str:
    """Format as 12:04, or as 1:12:04 from one hour on."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
