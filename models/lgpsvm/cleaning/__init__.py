"""The steps by which a `Dataset` cleans what it is given, whatever that came from."""
