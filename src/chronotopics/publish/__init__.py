"""A dataset as a release that others can download, check and cite. Start at `release.publish_dataset`."""
