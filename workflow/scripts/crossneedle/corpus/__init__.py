"""Articles, their hosts and licences, and the needles that go into them."""
