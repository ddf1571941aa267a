"""From source/ to the editions that are handed out."""
