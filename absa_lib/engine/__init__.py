"""What every model family runs on: training, the stage cache, hardware and files."""
