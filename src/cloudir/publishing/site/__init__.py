"""The static site: plain files that work from a folder, from the web app or on GitHub Pages."""
