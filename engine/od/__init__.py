"""From who goes where to which trains they ride: sections, paths and loads."""
