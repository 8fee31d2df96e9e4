"""Takes the names of users and folders out of a result that is to be sent on."""
