; Installs for one user, with no elevation. It leaves the settings, and all that is in WSL, alone.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name Regroup
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Regroup"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\regroup-desktop.exe"
!include MUI2.nsh
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Russian
!insertmacro MUI_LANGUAGE SimpChinese

!define WINDOWS "Software\Microsoft\Windows\CurrentVersion"
!define LISTED "${WINDOWS}\Uninstall\Regroup"

; A running program can be moved, though not replaced. The tray then starts the new one, or ends.
!macro MoveAside
	GetTempFileName $0
	Delete $0
	Rename "$INSTDIR\regroup-desktop.exe" $0
	Delete $0
!macroend

Section
	SetOutPath $INSTDIR
	File "${FROM}/regroup-linux"
	File /oname=regroup-desktop.new "${FROM}/regroup-desktop.exe"
	!insertmacro MoveAside
	ClearErrors
	Rename "$INSTDIR\regroup-desktop.new" "$INSTDIR\regroup-desktop.exe"
	IfErrors 0 +2
	Abort "Regroup is in use. Quit it from its tray icon, and run this again."
	WriteUninstaller "$INSTDIR\uninstall.exe"
	; A folder that some process works in cannot be removed.
	SetOutPath $PROFILE
	CreateShortcut "$SMPROGRAMS\Regroup.lnk" "$INSTDIR\regroup-desktop.exe"
	WriteRegStr HKCU "${LISTED}" DisplayName Regroup
	WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
	WriteRegStr HKCU "${LISTED}" DisplayIcon "$INSTDIR\regroup-desktop.exe"
	WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\uninstall.exe"'
	WriteRegDWORD HKCU "${LISTED}" NoModify 1
	WriteRegDWORD HKCU "${LISTED}" NoRepair 1
SectionEnd

Section Uninstall
	!insertmacro MoveAside
	Delete "$INSTDIR\regroup-linux"
	Delete "$INSTDIR\uninstall.exe"
	RMDir $INSTDIR
	Delete "$SMPROGRAMS\Regroup.lnk"
	DeleteRegValue HKCU "${WINDOWS}\Run" Regroup
	DeleteRegValue HKCU "${WINDOWS}\Explorer\StartupApproved\Run" Regroup
	DeleteRegKey HKCU "Software\Classes\AppUserModelId\Regroup"
	DeleteRegKey HKCU "${LISTED}"
SectionEnd
