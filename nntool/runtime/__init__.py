"""What ties nntool to the versions of its compiler."""
