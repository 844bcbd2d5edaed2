"""What puts posts on the posts topic."""
