"""What a running process needs: caches, threads, networks, progress and metrics."""
