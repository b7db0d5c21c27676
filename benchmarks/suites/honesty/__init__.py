"""Do the intervals and the verdict keep their promises?"""
