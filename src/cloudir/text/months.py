"""The months' names, for patterns. Unlike `calendar`'s, they do not follow the locale."""

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
ABBREVIATED = "|".join(month[:3] for month in MONTHS)
