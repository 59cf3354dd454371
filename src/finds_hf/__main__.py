from finds_hf.cli import main

raise SystemExit(main())
