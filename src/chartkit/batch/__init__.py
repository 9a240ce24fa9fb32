"""Many files at once: finding them, naming their outputs, and running a job on each."""
