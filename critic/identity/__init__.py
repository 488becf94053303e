"""Who is in a take or a picture: by their face, or by their whole figure if they are drawn or an animal."""
