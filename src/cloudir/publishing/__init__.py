"""What leaves a home: releases, exports and the site. Private sources stay out of all three."""
