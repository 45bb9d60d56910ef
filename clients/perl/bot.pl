use strict;
use warnings;
use JSON::PP;
use Time::HiRes qw(clock);

# The bot's parameters: $params->{depth} // 3
my $params = decode_json( $ENV{CROUPIER_PARAMS} || '{}' );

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

my ( $note, $replied ) = ( undef, 0 );

# Keeps 200 characters with this move, in place of an earlier note.
sub note { $note = substr shift, 0, 200; return }

# The seconds charged to this move so far, to compare with $turn->{time_left}.
sub elapsed { return clock() - $replied }

# Each turn gets one line, at once. An error forfeits that game only.
my $json = JSON::PP->new->ascii;
STDOUT->autoflush(1);
while ( my $line = <STDIN> ) {
    undef $note;
    my $move  = eval { act( decode_json($line) ) } or warn $@;
    my %reply = ref $move eq 'HASH' ? %$move : ( error => "$@" || 'no move' );
    $reply{note} = $note if defined $note;
    $replied = clock();
    print $json->encode( \%reply ), "\n";
}
