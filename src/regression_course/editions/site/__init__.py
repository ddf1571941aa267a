"""The static site: the handouts in JupyterLite, behind a first page of ours."""
