"""The `crowdmask` command."""
