from edge_copilot.cli import main

raise SystemExit(main())
