"""From a song's analysis to notes. `composer.compose` is the way in; `settings` needs no numpy."""
