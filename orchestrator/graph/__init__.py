"""Take types, start frames, render keys and the plan. Nothing here touches a file."""
