from django import template

from transcribe.catalog.dates import format_recording_date

register = template.Library()
register.filter(format_recording_date)
