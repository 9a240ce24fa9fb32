"""See and hear a chart: a timeline in text, a picture, and a clap track.

`view` chooses what to show. `timeline` loads no heavy library; `picture` and `claps` do.
"""
