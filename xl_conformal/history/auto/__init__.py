"""The method "auto": learn each band's centre and width from what was known on the day."""
