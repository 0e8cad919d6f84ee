"""Why a function failed: `explain` studies its behaviour, and `locate` finds the slip."""
