"""Why a function failed: `explain` studies its behaviour, and `locate` finds a line to look at."""
