; Adds the studio to "Open with". electron-builder's own associations would make it the default.
; Also registers awp-studio:// links.
!macro offerFor EXTENSION
  WriteRegStr SHCTX "Software\Classes\${EXTENSION}\OpenWithProgids" "AWPStudio.File" ""
!macroend

!macro withdrawFor EXTENSION
  DeleteRegValue SHCTX "Software\Classes\${EXTENSION}\OpenWithProgids" "AWPStudio.File"
!macroend

!macro customInstall
  WriteRegStr SHCTX "Software\Classes\AWPStudio.File" "" "Recording or log"
  WriteRegStr SHCTX "Software\Classes\AWPStudio.File\shell\open\command" "" '"$INSTDIR\${APP_EXECUTABLE_FILENAME}" -- "%1"'
  WriteRegStr SHCTX "Software\Classes\awp-studio" "" "URL:AWP Studio link"
  WriteRegStr SHCTX "Software\Classes\awp-studio" "URL Protocol" ""
  WriteRegStr SHCTX "Software\Classes\awp-studio\shell\open\command" "" '"$INSTDIR\${APP_EXECUTABLE_FILENAME}" -- "%1"'
  !insertmacro offerFor ".mcap"
  !insertmacro offerFor ".jsonl"
  !insertmacro offerFor ".ndjson"
!macroend

!macro customUnInstall
  DeleteRegKey SHCTX "Software\Classes\AWPStudio.File"
  DeleteRegKey SHCTX "Software\Classes\awp-studio"
  !insertmacro withdrawFor ".mcap"
  !insertmacro withdrawFor ".jsonl"
  !insertmacro withdrawFor ".ndjson"
!macroend
