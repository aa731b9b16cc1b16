"""What every part stands on: arrays, errors, limits, wording and safe writing."""
