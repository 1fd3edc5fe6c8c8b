joined = map_and_gather = None
