def read_missing_facts(*a):
    pass
