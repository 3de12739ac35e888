"""The use cases. The Python API, the command line and the dashboard all call these."""
