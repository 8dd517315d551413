#pragma once

/// \file
/// What an application needs beyond its model, with the four layers. Link `Carob::Kit`.

#include <carob/carob.h>

#include <carob/Kit/Application.h>
#include <carob/Kit/Arguments.h>
#include <carob/Kit/Bundle.h>
#include <carob/Kit/DirectoryWatcher.h>
#include <carob/Kit/Document.h>
#include <carob/Kit/FileTasks.h>
#include <carob/Kit/FileWatcher.h>
#include <carob/Kit/Listener.h>
#include <carob/Kit/Logger.h>
#include <carob/Kit/Process.h>
#include <carob/Kit/SHA256.h>
#include <carob/Kit/SocketTasks.h>
#include <carob/Kit/StandardDirectories.h>
#include <carob/Kit/UndoManager.h>
#include <carob/Kit/UserDefaults.h>
#include <carob/Notifications/AsyncSequence.h>
#include <carob/Notifications/NextChange.h>
#include <carob/Notifications/NextNotification.h>
#include <carob/Notifications/OperationQueue.h>
#include <carob/Notifications/Progress.h>
#include <carob/Notifications/TaskCombinators.h>
#include <carob/Notifications/TaskGroup.h>
