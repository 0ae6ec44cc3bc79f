"""What every layer needs: errors, limits, safe files, progress and workers."""
