"""Routes that mix driving with climbs, descents and runs through radio dropouts."""
