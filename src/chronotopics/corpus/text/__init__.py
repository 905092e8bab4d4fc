"""From text to counted words."""
