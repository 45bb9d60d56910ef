use strict;
use warnings;
use JSON::PP;

# Chooses one of the legal moves: here, the most dice on the best prize.
sub act {
    my ($turn) = @_;
    my ( $best, $most ) = ( undef, -1 );
    for my $move ( grep { !$_->{stop} } @{ $turn->{legal} } ) {
        my $prize = $turn->{prizes}[ $move->{face} - 1 ][0] // 0;
        my $worth = $move->{count} * $prize;
        ( $best, $most ) = ( $move, $worth ) if $worth > $most;
    }
    return $best;
}

# Each turn gets one line, at once. An error forfeits that game only.
STDOUT->autoflush(1);
while ( my $line = <STDIN> ) {
    my $move = eval { act( decode_json($line) ) } or warn $@;
    print encode_json( $move // { error => "$@" } ), "\n";
}
