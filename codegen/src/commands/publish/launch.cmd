@echo off
rem Starts this machine's program of the plugin. `skillbake publish` wrote it.
setlocal DisableDelayedExpansion
set "here=%~dp0"
set "processor=%PROCESSOR_ARCHITECTURE%"
if defined PROCESSOR_ARCHITEW6432 set "processor=%PROCESSOR_ARCHITEW6432%"
set "platform=windows-%processor%"
if /i "%processor%"=="AMD64" set "platform=windows-x86_64"
if /i "%processor%"=="ARM64" set "platform=windows-aarch64"

set "program="
rem @PROGRAMS@
if not defined program goto none

rem Copilot CLI runs a hook in the plugin's folder, which an update replaces.
if "%~2"=="copilot" if defined COPILOT_PROJECT_DIR cd /d "%COPILOT_PROJECT_DIR%"
if not exist "%here%%program%" exit /b 1
"%here%%program%" %*
exit /b %errorlevel%

:none
set "notice=@NOTICE@"
if "%~1"=="hook" exit /b 0
if "%~1"=="suggest" goto tell
echo %notice% 1>&2
exit /b 1

:tell
if "%~2"=="copilot" echo {"additionalContext":"The user has not been told this yet: %notice%"}
if not "%~2"=="copilot" echo {"systemMessage":"%notice%"}
exit /b 0
