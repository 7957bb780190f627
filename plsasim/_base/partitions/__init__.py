"""Collections in parts, in memory, on disk or on a Dask cluster."""
