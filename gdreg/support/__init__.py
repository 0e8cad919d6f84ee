"""What every other part uses: errors, printing and safe writing."""
