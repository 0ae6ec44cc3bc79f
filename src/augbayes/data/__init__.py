"""From files and frames to integer codes."""
