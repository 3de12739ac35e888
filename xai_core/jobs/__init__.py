"""Where long work runs: a dashboard's job queue, or a Dask cluster."""
