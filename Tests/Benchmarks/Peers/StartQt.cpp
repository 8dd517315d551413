// The smallest program that uses Qt Core, for timing start-up.
#include <QString>

int main() {
    return QString::fromUtf8("a").size() == 1 ? 0 : 1;
}
