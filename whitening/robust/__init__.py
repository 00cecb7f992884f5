"""The recogniser for light, pose and misalignment together."""
