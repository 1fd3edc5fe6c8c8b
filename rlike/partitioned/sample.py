PartitionedSample = map_new_data = None
