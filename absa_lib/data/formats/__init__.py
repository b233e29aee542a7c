"""The labelled formats. Each is read into ``Annotated`` rows, whatever the task."""
