"""Pages about a tournament: written to a folder by `report`, or served by `live`."""
