"""What AppTest runs: given app.py itself, it would make the App and draw nothing."""

from app import main

if __name__ == "__main__":
    main()
